"""Renders a plugin's templates here in the guest, so that they get nothing beyond its grant."""
