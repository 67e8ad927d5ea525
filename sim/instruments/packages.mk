test_PACKAGES += lcov
