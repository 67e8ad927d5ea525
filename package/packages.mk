test_PACKAGES += man-db
test-package_PACKAGES += $(test_PACKAGES) git ibverbs-utils ibverbs-providers
dist_PACKAGES += git
