mutate_PACKAGES += libcadical-dev
test_PACKAGES += $(mutate_PACKAGES)
lint_PACKAGES += $(mutate_PACKAGES)
