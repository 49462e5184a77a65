"""What we do to torch and its tensors on every device."""
