"""The classes of hostvars and of one host's part of it."""

from wasible import variables

HostVars, HostVarsVars = variables.HostVars, variables.Variables
