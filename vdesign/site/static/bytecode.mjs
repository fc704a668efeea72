// Run by Node: compile the Python files in each archive of a folder, as Pyodide itself would.
// Usage: node bytecode.mjs PYODIDE_FOLDER FOLDER

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [home, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(home, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", folder);
pyodide.runPython(`
import io, marshal, pathlib, zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source

UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # PEP 552

for path in pathlib.Path("/work").glob("*.zip"):
    old = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    files = {name: old.read(name) for name in old.namelist()}
    for name in [name for name in files if name.endswith(".py")]:
        # Docstrings are a fifth of the standard library's size.
        level = 2 if path.stem == "python_stdlib" else 0
        code = UNCHECKED + marshal.dumps(compile(files[name], name, "exec", optimize=level))
        if path.stem == "vdesign":  # Its cache is keyed by its source.
            files[cache_from_source(name)] = code
        else:
            files[name + "c"] = code
            del files[name]
    with zipfile.ZipFile(path, "w") as new:
        for name, data in files.items():
            new.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)
`);
