#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Hold programs to plain OpenCL C 1.2, and to what every libmali accepts.

Drivers get our programs with warnings off, and each forgives something else.
Here Clang compiles them for SPIR, the neutral target, with 32-bit and 64-bit
pointers, no optional extension, and every warning an error. A program's first
line is a comment that holds its options.
"""

import re
import subprocess
import sys
from pathlib import Path

# OpenCL 1.2 has these in its core.
CORE_EXTENSIONS = ["cl_khr_byte_addressable_store"] + [
    f"cl_khr_{space}_int32_{kind}_atomics"
    for space in ("global", "local")
    for kind in ("base", "extended")
]
FRONT_END = [
    *"clang -x cl -cl-no-stdinc -Qunused-arguments -fno-caret-diagnostics".split(),
    *["-Xclang", "-cl-ext=-all,+" + ",+".join(CORE_EXTENSIONS)],
    # A driver defines this.
    "-D__OPENCL_VERSION__=120",
]
# The whole header, because the faster table in Clang 14 lacks some functions.
HEADER = ["-Xclang", "-finclude-default-header"]
WARNINGS = [
    "-Wall",
    "-Wextra",
    "-Wconditional-uninitialized",
    "-Wdouble-promotion",
    "-Wpedantic",
    "-Wshadow",
    "-Werror",
    "-flax-vector-conversions=none",
    # Sources are shared by programs that each use a part of them.
    "-Wno-constant-logical-operand",
    "-Wno-unused-function",
    "-Wno-unused-parameter",
]

# What Clang takes without a word, although it is its own.
DIALECT = re.compile(
    r"__builtin_\w+|__typeof__|\bprintf\b|#\s*pragma\s+(?:clang|GCC)"
    r"|\b(?:overloadable|ext_vector_type|vector_size|address_space)\b"
)
# The Mali-T860's limit, which is also the least that OpenCL allows.
MAX_CONSTANT_ARGUMENTS = 8


def run_clang(path, *arguments):
    options = path.read_text().partition("\n")[0].split()[1:]
    options = [option for option in options if option != "-w"]
    command = [*FRONT_END, *options, *arguments, path, "-o", "-"]
    return subprocess.run(command, capture_output=True, text=True)


def find_problems(path):
    source = run_clang(path, "--target=spir", "-E", "-P").stdout
    for word in sorted(set(DIALECT.findall(source))):
        yield f"{word} is not OpenCL C 1.2"

    for target in ("spir", "spir64"):
        done = run_clang(
            path, f"--target={target}", *HEADER, *WARNINGS, "-O0", "-S", "-emit-llvm"
        )
        if done.returncode != 0:
            yield from done.stderr.splitlines() or ["Clang failed"]
            return

    # Built-in functions have mangled names. A plain `inline` function has no body
    # unless the compiler happens to inline it.
    for name in re.findall(r"^declare .*?@(?!_Z|llvm\.)(\w+)", done.stdout, re.M):
        yield f"{name} has no definition; make it static"
    for name, arguments in re.findall(r"spir_kernel void @(\w+)\((.*)", done.stdout):
        if arguments.count("addrspace(2)") > MAX_CONSTANT_ARGUMENTS:
            yield f"{name} has over {MAX_CONSTANT_ARGUMENTS} constant arguments"


def main():
    paths = [Path(name) for name in sys.argv[1:]]
    # Each is told once, with one of the programs that have it.
    problems = {text: path for path in paths for text in find_problems(path)}
    if problems:
        sys.exit("\n".join(f"{text} ({path})" for text, path in problems.items()))
    print(f"All {len(paths)} programs are strict OpenCL C 1.2.\n")


if __name__ == "__main__":
    main()
