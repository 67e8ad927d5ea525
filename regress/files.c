#include "regress/files.h"

#include "regress/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

bool vb_make_folders(const char *path)
{
    bool made = true;

    for (size_t length = 0; made && path[length] != '\0';) {
        length += 1 + strcspn(path + length + 1, "/");
        char *part = vb_text("%.*s", (int)length, path);
        made = mkdir(part, 0777) == 0 || errno == EEXIST;
        free(part);
    }
    return made;
}

bool vb_remove_file(char *path)
{
    bool removed = unlink(path) == 0 || errno == ENOENT;

    if (!removed)
        vb_complain("cannot remove '%s': %s", path, strerror(errno));
    free(path);
    return removed;
}

static bool dispose(struct vb_draft *draft, bool written)
{
    if (!written) {
        vb_complain("cannot write '%s': %s", draft->path, strerror(errno));
        unlink(draft->draft_path);
    }
    free(draft->path);
    free(draft->draft_path);
    return written;
}

bool vb_begin_draft(struct vb_draft *draft, char *path, unsigned mode)
{
    *draft = (struct vb_draft){path, vb_text("%s.%d.draft", path, getpid()), NULL};
    int file = open(draft->draft_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    if (file < 0)
        return dispose(draft, false);
    draft->file = vb_allocated(fdopen(file, "w"));
    return true;
}

bool vb_end_draft(struct vb_draft *draft, bool written)
{
    written = written && !ferror(draft->file);
    written = fclose(draft->file) == 0 && written;
    return dispose(draft, written && rename(draft->draft_path, draft->path) == 0);
}

char *vb_output_of(char *const *words)
{
    char *line = vb_shell_line(words);
    FILE *command = popen(line, "re");
    char *output = NULL;
    size_t room = 0;

    free(line);
    if (command == NULL)
        return NULL;
    ssize_t length = getdelim(&output, &room, '\0', command);
    char *text = vb_text("%.*s", length > 0 ? (int)length - (output[length - 1] == '\n') : 0,
                         length > 0 ? output : "");
    free(output);
    if (pclose(command) == 0)
        return text;
    free(text);
    return NULL;
}

bool vb_digest_file(const char *path, const char *name, uint64_t *digest)
{
    FILE *file = fopen(path, "re");
    XXH3_state_t *state = vb_allocated(XXH3_createState());
    char block[1 << 16];

    XXH3_64bits_reset(state);
    for (size_t bytes; file != NULL && (bytes = fread(block, 1, sizeof block, file)) > 0;)
        XXH3_64bits_update(state, block, bytes);
    *digest = XXH3_64bits_digest(state);
    XXH3_freeState(state);

    bool taken = file != NULL && !ferror(file);
    if (!taken)
        vb_complain("cannot read '%s': %s", name, strerror(errno));
    if (file != NULL)
        fclose(file);
    return taken;
}
