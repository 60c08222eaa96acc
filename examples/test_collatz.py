import subprocess
from pathlib import Path

import numpy as np
import whorl


def test_collatz(tmp_path: Path) -> None:
    source, shader = Path(__file__).parent / "shaders/collatz.comp", tmp_path / "collatz.spv"
    subprocess.run(["glslangValidator", "-V", "-g", source, "-o", shader], check=True)
    numbers = np.arange(1, 9, dtype=np.uint32)
    whorl.run(shader, groups=1, bindings={"Numbers": numbers}, check=True)
    assert numbers.tolist() == [0, 1, 7, 2, 5, 8, 16, 3]
