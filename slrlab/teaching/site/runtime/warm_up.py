"""The startup script of JupyterLite's kernel, which preloads slow imports.

matplotlib's font cache message then goes to the browser's console, not under the first plot.
The script binds no names, so a notebook must still import what it uses.
"""

__import__("matplotlib.font_manager")
__import__("pandas")
