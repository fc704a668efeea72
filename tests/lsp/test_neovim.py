"""The manual's set-up lines, in a real Neovim."""

import json
import os
import re
import shutil
import subprocess
import sysconfig

import pytest
from support import ROOT, gun

pytestmark = pytest.mark.slow

SESSION = """
vim.cmd("edit a.wpn")
local function marked()
  local found = {}
  for _, each in ipairs(vim.diagnostic.get(0)) do
    table.insert(found, vim.fn.getline(each.lnum + 1):sub(each.col + 1, each.end_col))
  end
  return found
end

vim.wait(60000, function() return #marked() > 0 end)
local seen = { mistakes = marked() }
vim.cmd("%s/lng/LONG/")
seen.mended = vim.wait(60000, function() return #marked() == 0 end)
local format = vim.lsp.buf.format or function() vim.lsp.buf.formatting_sync(nil, 60000) end
format({ timeout_ms = 60000 })
seen.lines = vim.fn.getline(1, "$")
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_a_mistake_is_marked_mended_and_formatted(write, tmp_path):
    manual = (ROOT / "docs/editors.md").read_text(encoding="utf-8")
    new, old = re.findall(r"```lua\n(.*?)```", manual, re.DOTALL)
    write("init.lua", f'if vim.fn.has("nvim-0.11") == 1 then\n{new}else\n{old}end')
    write("session.lua", SESSION)
    write("a.wpn", gun('description: "Größe 🔫"; barrel: lng'))
    homes = {f"XDG_{name}_HOME": str(tmp_path) for name in ("CACHE", "DATA", "STATE")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    subprocess.run(
        ["nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua", "-c", "qa!"],
        cwd=tmp_path,
        env=os.environ | homes | {"PATH": path},
        stdin=subprocess.DEVNULL,
        timeout=240,
        check=True,
    )

    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert (seen["mistakes"], seen["mended"]) == (["lng"], True)
    assert seen["lines"][-3:] == ['  description: "Größe 🔫"', "  barrel: long", "}"]
