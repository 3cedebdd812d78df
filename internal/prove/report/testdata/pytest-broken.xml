<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="1.244" timestamp="2026-12-31T09:02:16.503040+00:00" hostname="ci"><testcase classname="" name="broken" time="0.000"><error message="collection failure">ImportError while importing test module '/ci/pytest/broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
broken.py:1: in &lt;module&gt;
    raise ImportError("this file cannot be loaded")
E   ImportError: this file cannot be loaded</error></testcase></testsuite></testsuites>