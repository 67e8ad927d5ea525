/* The one file that a sign-off leaves: its verdict and all that it rests on, with checksums. */
#ifndef VB_REGRESS_ARCHIVE_H
#define VB_REGRESS_ARCHIVE_H

/* DIR/signoff-CONFIGURATION.tar.gz. The caller frees it. */
char *vb_archive_path(const char *folder, const char *configuration);

/* Returns its SHA-256, which the caller frees, or NULL, having said why. */
char *vb_write_archive(const char *folder, const char *configuration, const char *verdict);

#endif
