"""Builds the search's inner loop where it can run. Without it, memcat gives the same answers."""

import platform
import sysconfig

from setuptools import Extension, setup

WALK = Extension(
    "memcat.subject.prefilter.native._walk",
    ["memcat/subject/prefilter/native/_walk.c"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=["-O2"],
    py_limited_api=True,
    optional=True,  # a machine without a C compiler installs the rest
)

if platform.machine() == "x86_64" and not sysconfig.get_config_var("Py_GIL_DISABLED"):
    setup(ext_modules=[WALK], options={"bdist_wheel": {"py_limited_api": "cp311"}})
else:
    setup()
