"""CSV tables of joints, labels and stamps."""
