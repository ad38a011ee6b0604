"""The common part of lxml's interface. It is written from XML's and XPath's specifications, and tested beside the real library."""

__version__ = "4.9.2"
