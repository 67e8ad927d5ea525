"""Runs the named tests of rdma-core's suite, from its folder, and prints the result of each."""
import gc
import os
import random
import sys
import unittest

names, sys.argv[1:] = sys.argv[1:], []
sys.path[:0] = ['.', 'tests']

from args_parser import parser

PASS, SKIP, FAIL = 10, 11, 12  # exit statuses that Python itself never gives


def run(test, name):
    # The tests draw their sizes and flags.
    random.seed(3)
    result = unittest.TestResult()
    test.run(result)
    for _, cause in result.errors + result.failures + result.skipped:
        print(name, cause, file=sys.stderr, flush=True)
    return FAIL if not result.wasSuccessful() else SKIP if result.skipped else PASS


parser.parse_args()
import tests.utils

# The simulated device asks for no privilege, so the results are the same for every user.
tests.utils.is_root = lambda: True
# pyverbs crashes if the collector takes a parent domain apart before its CQ. So each test has a
# process of its own, which ends without cleaning up.
gc.disable()
for name in names:
    test = unittest.defaultTestLoader.loadTestsFromName('tests.' + name)
    child = os.fork()
    if child == 0:
        os._exit(run(test, name))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(name, {PASS: 'pass', SKIP: 'skip'}.get(status, 'fail'), flush=True)
