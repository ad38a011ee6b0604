"""Plugins import InventoryData from here too. The sources themselves are read by the host."""

from ansible.inventory.data import InventoryData as InventoryData
