test_PACKAGES += xxd bsdextrautils gdb
