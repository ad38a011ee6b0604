#!/usr/bin/python3
"""Builds two versions of an empty package in the folder that the argument names."""

import sys
import zipfile

for version in ("1.0", "1.10"):
    info = f"my_gizmo-{version}.dist-info"
    with zipfile.ZipFile(f"{sys.argv[1]}/my_gizmo-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: my_gizmo\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", f"{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")
