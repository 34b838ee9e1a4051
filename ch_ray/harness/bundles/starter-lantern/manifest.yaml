format: 1
extends: starter
