"""The parts that older modules still import, although Python 3.12 has dropped the package."""
