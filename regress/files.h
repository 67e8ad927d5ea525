/* Files and commands, for the runner. */
#ifndef VB_REGRESS_FILES_H
#define VB_REGRESS_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Like mkdir -p. If it returns false, errno says why. */
bool vb_make_folders(const char *path);

/* The path as it is, if it leads nowhere. The caller frees it. */
char *vb_absolute_path(const char *path);

/* Frees the path. A file that is not there counts as removed. Returns false, having said why. */
bool vb_remove_file(char *path);

/* Frees the path. Removes the files in it, and then the folder, if there is one. */
void vb_remove_folder(char *path);

/* A file that appears under its name only when it is whole. */
struct vb_draft {
    char *path;
    char *draft_path;
    FILE *file;
};

/* These return false, having said why. A draft that began must be ended, which frees the path. */
bool vb_begin_draft(struct vb_draft *draft, char *path, unsigned mode);
bool vb_end_draft(struct vb_draft *draft, bool written);

/* Frees the second path. Returns false, having said why. */
bool vb_copy_program(const char *from, char *to);

/* The caller frees it. Returns NULL, having said why, unless the file can be read and has no NUL.
 */
char *vb_read_text(const char *path);

/* What the command printed, less its last newline, or NULL if it failed. The caller frees it. */
char *vb_output_of(char *const *words);

/* A hash of its bytes. Returns false, having said why of the file called `name`. */
bool vb_digest_file(const char *path, const char *name, uint64_t *digest);

#endif
