"""Runs one notebook with papermill, in this interpreter's environment."""

import logging
import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

# Papermill logs a warning for every notebook that it is not asked to save.
logging.getLogger("papermill").setLevel(logging.ERROR)


class CellFailed(RuntimeError):
    """A cell raised an exception; `traceback` is its text."""

    def __init__(self, ename: str, evalue: str, traceback: str) -> None:
        super().__init__(traceback)
        self.ename, self.evalue, self.traceback = ename, evalue, traceback


def execute(
    notebook: NotebookNode,
    *,
    cwd: Path,
    parameters: dict[str, Any] | None = None,
    env: dict[str, str] | None = None,
) -> NotebookNode:
    """Return an executed copy of a notebook. Safe to call from several threads.

    `env` is added to the kernel's environment.
    """

    class Manager(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            launcher = [sys.executable, "-m", "ipykernel_launcher", "--log-level=50"]
            return KernelSpec(
                argv=[*launcher, "-f", "{connection_file}"], language="python"
            )

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            if os.name == "posix":
                # Kernels that start together can race for the same TCP port.
                self.transport, self.ip = "ipc", f"{sockets}/kernel"
            options |= {"cwd": str(cwd), "env": os.environ | (env or {})}
            await super().start_kernel(**options)

    with TemporaryDirectory() as sockets:
        try:
            return papermill.execute_notebook(
                notebook,
                None,
                parameters=parameters,
                kernel_name="python3",
                language="python",
                kernel_manager_class=Manager,
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
            )
        except papermill.PapermillExecutionError as error:
            traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(error.traceback))
            raise CellFailed(error.ename, error.evalue, traceback) from None
        except DeadKernelError:
            message = "the kernel died: it was stopped, or it ran out of memory"
            raise CellFailed("DeadKernelError", message, message) from None
