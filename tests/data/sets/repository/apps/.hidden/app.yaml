name: hidden
