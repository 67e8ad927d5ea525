BUILD_PACKAGES += libsqlite3-dev
test_PACKAGES += chromium git sqlite3
