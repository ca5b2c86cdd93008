"""Training, which needs PyTorch."""
