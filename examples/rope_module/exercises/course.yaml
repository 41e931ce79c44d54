title: RoPE as a PyTorch module
seed: an example
packages: [torch]
exercises:
  rotary: {points: 10}
