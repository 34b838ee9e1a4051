# @package _global_
defaults:
  - tiny
