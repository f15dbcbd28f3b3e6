"""Where each photo was taken, and how that corrects its depths."""
