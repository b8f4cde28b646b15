"""Python for the browser: Pyodide, with the modules that the course uses compiled in advance."""
