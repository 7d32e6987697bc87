"""What every layer needs: errors, array types, checked settings, kernels and threads."""
