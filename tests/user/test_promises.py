# SPDX-License-Identifier: MIT
"""Programs written for a release still run, and files it wrote mean the same."""

import json
import shutil
import struct
import sys
import unittest

import numpy as np
from support import BUILD, TOP, ClipTest, code_blocks

RELEASE = TOP / "tests/user/release-1.0"


def read_lines(folder):
    text = (folder / "tracks.jsonl").read_text()
    return [json.loads(line) for line in text.splitlines()]


def read_flo(folder):
    data = (folder / "flow.flo").read_bytes()
    magic, width, height = struct.unpack_from("<4sii", data)
    return magic, np.frombuffer(data, "<f4", offset=12).reshape(height, width, 2)


class Promises(ClipTest):
    def test_c_program(self):
        self.assertIn("ran on", self.run_program(BUILD / "tests/user/program-1.0"))

    def test_python_program(self):
        self.assertIn(
            "ran on", self.run_program(sys.executable, RELEASE / "program.py")
        )

    def assert_keeps(self, old, new, where):
        """Every old key is there with its old value. There may be new ones."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assert_keeps(value, new[key], f"{where}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(old), len(new), where)
            for index, pair in enumerate(zip(old, new)):
                self.assert_keeps(*pair, f"{where}[{index}]")
        elif isinstance(old, float) or isinstance(new, float):
            # Devices agree within rounding.
            self.assertAlmostEqual(old, new, delta=0.01, msg=where)
        else:
            self.assertEqual(old, new, where)

    def test_files_mean_the_same(self):
        shutil.copy(RELEASE / "frames.gray", self.folder)
        self.run_program("bash", RELEASE / "write-samples.sh")

        self.assert_keeps(read_lines(RELEASE), read_lines(self.folder), "lines")
        old_magic, old = read_flo(RELEASE)
        new_magic, new = read_flo(self.folder)
        self.assertEqual((old_magic, old.shape), (new_magic, new.shape))
        self.assertLess(np.abs(old - new).mean(), 0.01)

    def test_manual_reads_old_files(self):
        shutil.copy(RELEASE / "tracks.jsonl", self.folder)
        counts = [
            sum(track["status"] == "tracked" for track in line["tracks"])
            for line in read_lines(RELEASE)
        ]
        printed = self.shell(code_blocks("docs/formats.md", "sh")[0])

        self.assertGreater(counts[-1], 0)
        self.assertEqual([int(count) for count in printed.split()], counts)


if __name__ == "__main__":
    unittest.main()
