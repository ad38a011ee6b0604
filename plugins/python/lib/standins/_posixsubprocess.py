"""Lets subprocess be imported. wasible.system.popen then takes the place of its Popen."""

from wasible.system.process import lacking

fork_exec = lacking("Starting a process that runs beside the plugin")
