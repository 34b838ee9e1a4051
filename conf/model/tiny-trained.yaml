# The tiny model with the adapter that `ch colearn preset=laptop` made. It was trained under harness=starter.
defaults:
  - tiny
adapter: shipped
temperature: 0.4
