"""Training the network that links notes. Only this needs PyTorch."""
