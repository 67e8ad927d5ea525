BUILD_PACKAGES += libzydis-dev
test_PACKAGES += libibverbs-dev ibverbs-providers ibverbs-utils perftest python3-pyverbs
lint_PACKAGES += libibverbs-dev
