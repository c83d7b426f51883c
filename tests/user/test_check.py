# SPDX-License-Identifier: MIT
"""gst-clv-check, on the real driver and on ones that the layers spoil."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, Gst

POSES = BUILD / "tests/layer/libclvlayer.so"
SABOTAGE = BUILD / "tests/layer/libclvsabotage.so"
ELEMENTS = {
    feature.get_name()
    for feature in Gst.Registry.get().get_feature_list_by_plugin("clvision")
}


def rows_of(report):
    """Return each element's cells: answers, cpu, gpu, mali and the choice."""
    rows = re.findall(r"^\| (cl\w+) \|(.*)\|$", report, re.M)
    return {name: [cell.strip() for cell in rest.split("|")] for name, rest in rows}


class CheckTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.record = self.folder / "tuning.ini"

    def run_program(self, command, variables):
        environment = {
            **os.environ,
            "GST_CLV_VARIANT": "",
            "GST_CLV_TUNING": self.record,
            **variables,
        }
        environment = {k: v for k, v in environment.items() if v is not None}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def check(self, *arguments, status=0, **variables):
        tool = BUILD / "gst/tools/gst-clv-check"
        small = ["--width=160", "--height=128", "--time-limit=600"]
        done = self.run_program([tool, *small, *arguments], variables)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout if done.stdout else done.stderr

    def variant_in_use(self, element="clfast", **variables):
        line = f"gst-launch-1.0 videotestsrc num-buffers=1 ! {element} ! fakesink"
        done = self.run_program(line.split(), {"GST_DEBUG": "cl*:4", **variables})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("WARNING", done.stdout + done.stderr)
        return re.search(r"running the (\w+) kernels", done.stderr)[1]


class RealDriver(CheckTest):
    def test_every_element_passes(self):
        report = self.check(GST_CLV_VARIANT=self.variant_in_use())
        answers = {name: cells[0] for name, cells in rows_of(report).items()}
        self.assertEqual(answers, dict.fromkeys(ELEMENTS, "ok"))
        self.assertRegex(report, r"\| `clfast ! cllktracker` \| \d+\.\d \|")
        self.assertIn("| in use |", report)
        self.assertFalse(self.record.exists(), "a forced variant is no choice")

    def test_no_driver(self):
        report = self.check(status=1, OCL_ICD_VENDORS=self.folder)
        for remedy in ["no ICD file", "pocl-opencl-icd", "RUSTICL_ENABLE"]:
            self.assertIn(remedy, report)

        (self.folder / "mali.icd").write_text("/nowhere/libmali.so\n")
        report = self.check(status=1, OCL_ICD_VENDORS=self.folder)
        self.assertIn("mali.icd` names a driver that cannot be loaded", report)

    def test_mistakes(self):
        self.assertIn("clnothing", self.check("clnothing", status=2))
        self.assertIn("--width must be", self.check("--width=0", status=2))
        self.assertIn("No OpenCL device matches", self.check("-d", "?", status=1))
        self.assertIn("video99", self.check("-c", self.folder / "video99", status=1))
        self.assertIn("cannot hold", self.check("--cache-dir=/dev/null", status=2))
        self.assertIn("cpu, gpu or mali", self.check(status=1, GST_CLV_VARIANT="x"))


@unittest.skipUnless(SABOTAGE.exists(), "this OpenCL loader has no layers")
class BadDriver(CheckTest):
    def setUp(self):
        super().setUp()
        self.default = self.variant_in_use()
        self.kernels = self.default.upper()

    def sabotage(self, *arguments, **settings):
        return self.check(*arguments, OPENCL_LAYERS=SABOTAGE, **settings)

    def test_slow_default_is_replaced(self):
        report = self.sabotage("clfast", CLV_SLOW=f"{self.kernels}/*")
        answers, *_, chosen = rows_of(report)["clfast"]
        self.assertEqual(answers, "ok")
        self.assertNotEqual(chosen, self.default)
        self.assertEqual(self.variant_in_use(), chosen)
        self.assertEqual(self.variant_in_use("clbilateral"), self.default)
        self.assertEqual(self.variant_in_use(GST_CLV_TUNING=""), self.default)
        forced = self.variant_in_use(GST_CLV_VARIANT=self.default)
        self.assertEqual(forced, self.default)

        updated = self.variant_in_use(OPENCL_LAYERS=SABOTAGE, CLV_DRIVER="[new]")
        self.assertEqual(updated, self.default)

        good = self.record.read_bytes()
        for bad in [
            re.sub(rb"gst-clvision [\d.]+", b"gst-clvision 0.1", good),
            good.replace(b"clfast=", b"clfast=x"),
            good[: len(good) // 2],
            good + b"\xff\0 nonsense\n",
        ]:
            self.record.write_bytes(bad)
            self.assertEqual(self.variant_in_use(), self.default, bad)

        # Once the default wins again, the choice is taken back.
        self.record.write_bytes(good)
        self.sabotage("clfast", CLV_SLOW=f"!{self.kernels}/*")
        self.assertEqual(self.variant_in_use(), self.default)

    def test_wrong_default_is_reported_and_replaced(self):
        report = self.sabotage(
            "clfast", status=1, CLV_SKIP=f"{self.kernels}/fast_score"
        )
        self.assertIn("WRONG", rows_of(report)["clfast"])
        self.assertRegex(report, rf"fast_score: .*VARIANT_{self.kernels}")
        self.assertNotEqual(self.variant_in_use(), self.default)

    def test_each_element_is_caught(self):
        report = self.sabotage(status=1, CLV_HALVE="*", GST_CLV_VARIANT=self.default)
        passed = {name for name, cells in rows_of(report).items() if cells[0] == "ok"}
        self.assertLessEqual(passed, {"clkeypointenc"}, "these have kernels")

    def test_failed_build_gives_its_log(self):
        report = self.sabotage(
            "clfast",
            status=1,
            CLV_SPOIL="get_global_id|undeclared_function_of_ours",
            GST_CLV_CACHE_DIR="",
            GST_CLV_VARIANT=self.default,
        )
        self.assertRegex(report, r"(?s)Build log:.*undeclared_function_of_ours")

    def test_crash_and_hang(self):
        others = sorted({"CPU", "GPU", "MALI"} - {self.kernels})
        # The time limit is for the hang, and not for the compiler.
        self.check("clfast", GST_CLV_VARIANT=others[0].lower())
        report = self.sabotage(
            "clfast",
            "--time-limit=3",
            status=1,
            CLV_CRASH=f"{others[0]}/*",
            CLV_HANG=f"{others[1]}/*",
        )
        cells = rows_of(report)["clfast"]
        self.assertLessEqual({"FAILED", "out of time"}, set(cells[1:]))
        self.assertEqual(cells[-1], self.default)
        self.assertIn("The process crashed", report)

    def test_variant_that_does_not_fit_is_no_failure(self):
        report = self.check("clfast", OPENCL_LAYERS=POSES, CLV_LAYER="powervr")
        answers, _, gpu, _, _ = rows_of(report)["clfast"]
        self.assertEqual((answers, gpu), ("ok", "does not fit"))

    def test_bad_mesa(self):
        for version, bad in [("22.3.6", True), ("25.0.7-2", True), ("25.1.10", False)]:
            report = self.check(
                "--device=?",
                status=1,
                OPENCL_LAYERS=f"{POSES}:{SABOTAGE}",
                CLV_LAYER="panfrost",
                CLV_DRIVER=version,
            )
            self.assertEqual(f"Mesa {version} is known to be bad" in report, bad)

    def test_cache_is_left_warm(self):
        cache = self.folder / "cache"
        self.sabotage(
            "clfast",
            f"--cache-dir={cache}",
            CLV_SLOW=f"{self.kernels}/*",
            GST_CLV_TUNING=None,
        )
        for path in [cache, *cache.iterdir()]:
            self.assertEqual(path.stat().st_mode & 0o066, 0o044, path)

        # No program could be compiled now.
        chosen = self.variant_in_use(
            "video/x-raw,format=NV12 ! clfast",
            OPENCL_LAYERS=SABOTAGE,
            CLV_SPOIL="kernel|?",
            GST_CLV_CACHE_DIR=cache,
            GST_CLV_TUNING=None,
        )
        self.assertNotEqual(chosen, self.default)


if __name__ == "__main__":
    unittest.main()
