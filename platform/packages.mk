PLATFORM_PACKAGES := libsystemc-dev libunicorn-dev libelf-dev
install_PACKAGES += $(PLATFORM_PACKAGES)
lint_PACKAGES += $(PLATFORM_PACKAGES)
firmware_PACKAGES += $(PLATFORM_PACKAGES) clang lld
test_PACKAGES += $(firmware_PACKAGES)
