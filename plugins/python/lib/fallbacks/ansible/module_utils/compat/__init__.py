"""What Python once had."""
