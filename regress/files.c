#include "regress/files.h"

#include "regress/text.h"

#include <dirent.h>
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

char *vb_absolute_path(const char *path)
{
    char *absolute = realpath(path, NULL);

    return absolute != NULL ? absolute : vb_text("%s", path);
}

bool vb_remove_file(char *path)
{
    bool removed = unlink(path) == 0 || errno == ENOENT;

    if (!removed)
        vb_complain("cannot remove '%s': %s", path, strerror(errno));
    free(path);
    return removed;
}

void vb_remove_folder(char *path)
{
    int file = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = file >= 0 ? fdopendir(file) : NULL;

    if (folder != NULL) {
        for (struct dirent *entry; (entry = readdir(folder)) != NULL;)
            unlinkat(file, entry->d_name, 0);
        closedir(folder);
        rmdir(path);
    }
    free(path);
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

bool vb_copy_program(const char *from, char *to)
{
    struct vb_draft copy;
    char block[1 << 16];

    if (!vb_begin_draft(&copy, to, 0777))
        return false;
    FILE *program = fopen(from, "re");
    if (program == NULL)
        return vb_end_draft(&copy, false);
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, program)) > 0;)
        fwrite(block, 1, bytes, copy.file);

    bool copied = vb_end_draft(&copy, !ferror(program));
    fclose(program);
    return copied;
}

char *vb_read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;
    bool is_whole = file != NULL && getdelim(&text, &room, '\0', file) > 0 && feof(file);

    if (!is_whole) {
        vb_complain("cannot read '%s': %s", path,
                    file == NULL || ferror(file) ? strerror(errno) : "it is not UTF-8 text");
        free(text);
        text = NULL;
    }
    if (file != NULL)
        fclose(file);
    return text;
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
