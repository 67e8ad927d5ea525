"""Runs the named tests of rdma-core's suite, from its folder, and prints the result of each."""
import random
import sys
import unittest

names, sys.argv[1:] = sys.argv[1:], []
sys.path[:0] = ['.', 'tests']

from args_parser import parser

parser.parse_args()
for name in names:
    # The tests draw their sizes and flags. Each gets the same draws, whatever ran before it.
    random.seed(3)
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName('tests.' + name).run(result)
    faults = result.errors + result.failures
    print(name, 'fail' if faults else 'skip' if result.skipped else 'pass', flush=True)
    for _, cause in faults + result.skipped:
        print(name, cause, file=sys.stderr)
