/* The runner against simulators that misbehave, and its text against a real shell and parsers. */
#include "regress/regress.h"
#include "regress/text.h"
#include "sim/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <ftw.h>
#include <jansson.h>
#include <libxml/HTMLparser.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESULT(status, more)                                                                       \
    "printf %s '{\"test\": \"t\", \"seed\": 18446744073709551615, \"cycles\": 5, "                 \
    "\"digest\": \"ab\", \"status\": \"" status "\"" more "}'"
#define HITS(text) ", \"coverage\": {\"hits\": \"" text "\"}"
#define PASS RESULT("pass", HITS("'$model' 1:7"))
#define MARKUP "<b>x</b> &amp; ]]>"
#define FAILURE ", \"failure\": {\"checker\": \"<c>\", \"cycle\": 3, \"message\": \"" MARKUP "\"}"

static char folder[] = "/tmp/verbatim-XXXXXX";

static int enter_folder(void **state)
{
    (void)state;
    return mkdtemp(folder) == NULL || chdir(folder) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static enum vb_verdict regress_script(const char *script, size_t test_count)
{
    struct vb_coverage model = {0};

    vb_cov_add_group(&model, "g", "<i>group</i>");
    vb_cov_add_point(&model, "<i>hole</i>");
    vb_cov_add_point(&model, "<i>hit</i>");
    vb_cov_seal_model(&model);

    FILE *file = fopen("simulator", "w");
    assert_non_null(file);
    fprintf(file, "#!/bin/sh\nmodel=%s\n%s\n", model.model, script);
    fclose(file);
    chmod("simulator", 0700);
    file = fopen("plan.yaml", "w");
    assert_non_null(file);
    fputs("suites: [{name: smoke, time_limit: 100, seed: 0}]\n"
          "testpoints: [{name: p, description: d, stage: V1, tests: [t], seeds: {smoke: 1},\n"
          "              coverage: [g]}]\n",
          file);
    fclose(file);

    struct vb_regress_options options = {
        .simulator = {.path = "./simulator",
                      .name = "my <simulator>",
                      .tests = &(struct vb_listed_test){.name = "t", .formats = 1},
                      .test_count = test_count,
                      .formats = (const char *const[]){"f"},
                      .format_count = 1,
                      .coverage_model = &model},
        .selection = {.testplan = "plan.yaml",
                      .dut = "model",
                      .time_limit = strstr(script, "sleep") != NULL ? 1 : 0},
        .jobs = 2,
        .folder = ".",
        .table = tmpfile(),
    };
    enum vb_verdict verdict = vb_regress(&options);
    fclose(options.table);
    vb_cov_clear(&model);
    return verdict;
}

static void only_a_result_with_its_exit_status_passes(void **state)
{
    static const struct {
        const char *script;
        const char *status;
    } cases[] = {
        {PASS, "pass"},
        {RESULT("fail", FAILURE) "; exit 1", "fail"},
        {RESULT("fail", FAILURE), "error"},
        {RESULT("fail", "") "; exit 1", "error"},
        {PASS "; exit 1", "error"},
        {PASS "; echo and more", "error"},
        {PASS " | head -c 40", "error"},
        {PASS " | sed s/\\\"t\\\"/\\\"other\\\"/", "error"},
        {RESULT("pass", ""), "error"},
        {RESULT("pass", HITS("0123456789abcdef 1:7")), "error"},
        {RESULT("pass", HITS("'$model' 2:7")), "error"},
        {RESULT("pass", HITS("'$model' 1:7 1:7")), "error"},
        {RESULT("pass", HITS("'$model' 1:-7")), "error"},
        {RESULT("pass", HITS("'$model' 1:99999999999999999999")), "error"},
        {RESULT("pass", HITS("'$model' 1")), "error"},
        {"true", "error"},
        {"printf '\\001\\377' >&2; exit 2", "error"},
        {PASS "; kill -KILL $$", "crash"},
        {PASS "; exec sleep 60", "timeout"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(regress_script(cases[i].script, 1), i == 0 ? VB_PASSED : VB_FAILED);
        json_t *results = json_load_file("results.json", 0, NULL);
        const char *status = "";
        int covered = -1;
        json_unpack(results, "{s:[{s:s}], s:[{s:i}]}", "runs", "status", &status, "coverage",
                    "covered", &covered);
        assert_int_equal(covered, i == 0);
        assert_string_equal(status, cases[i].status);
        json_decref(results);
    }
}

static void an_empty_suite_does_not_pass(void **state)
{
    (void)state;
    assert_int_equal(regress_script("true", 0), VB_COULD_NOT_RUN);
}

/* libxml2 knows no HTML5 tags, and would complain of each. */
static xmlDoc *read_page(void)
{
    return htmlReadFile("index.html", NULL, HTML_PARSE_NOERROR);
}

static void coverage_names_stay_text(void **state)
{
    (void)state;
    assert_int_equal(regress_script(PASS, 1), VB_PASSED);

    xmlDoc *page = read_page();
    char *text = (char *)xmlNodeGetContent(xmlDocGetRootElement(page));
    assert_non_null(strstr(text, "<i>group</i>"));
    assert_non_null(strstr(text, "<i>hole</i>"));
    assert_non_null(strstr(text, "<i>hit</i>"));
    assert_non_null(strstr(text, "'my <simulator>' run t --seed 0"));
    xmlFree(text);
    xmlFreeDoc(page);
}

static void expect_markup_as_text(xmlDoc *document)
{
    assert_non_null(document);
    char *text = (char *)xmlNodeGetContent(xmlDocGetRootElement(document));
    assert_non_null(strstr(text, MARKUP));
    assert_non_null(strstr(text, "'my <simulator>' run t --seed 0 --format f --dut model"));
    xmlFree(text);
    xmlFreeDoc(document);
}

static void messages_stay_text_in_reports(void **state)
{
    static const char *const scripts[] = {RESULT("fail", FAILURE) "; exit 1",
                                          "printf '\\033\\300\\200 " MARKUP "' >&2"};

    (void)state;
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        assert_int_equal(regress_script(scripts[i], 1), VB_FAILED);
        expect_markup_as_text(xmlReadFile("junit.xml", NULL, 0));
        expect_markup_as_text(read_page());
    }
}

static void draw_word(struct vb_random *random, char *word, size_t room)
{
    static const char awkward[] = "a '\"\\$`*~#;=\n\xc3\xa9\xed\xa0\x80";
    size_t length = vb_random_below(random, (uint32_t)room);

    for (size_t i = 0; i < length; i++) {
        word[i] = awkward[vb_random_below(random, sizeof awkward - 1)];
        if (vb_random_percent(random, 30))
            word[i] = (char)(1 + vb_random_below(random, 255));
    }
    word[length] = '\0';
}

static void a_shell_reads_back_any_word(void **state)
{
    struct vb_random random = {1};

    (void)state;
    for (int round = 0; round < 300; round++) {
        char word[8];
        char echoed[16] = "";
        draw_word(&random, word, sizeof word);
        char *line = vb_shell_line((char *[]){"printf", "[%s]", word, "", NULL});
        char *expected = vb_text("[%s][]", word);

        FILE *shell = popen(line, "r");
        assert_int_equal(fread(echoed, 1, sizeof echoed - 1, shell), strlen(expected));
        assert_int_equal(pclose(shell), 0);
        assert_string_equal(echoed, expected);
        free(line);
        free(expected);
    }
}

static void json_takes_any_printable_text(void **state)
{
    struct vb_random random = {2};
    char *kept = vb_printable("caf\xc3\xa9\t\xf0\x9f\x98\x80\n\x1b");

    (void)state;
    assert_string_equal(kept, "caf\xc3\xa9\t\xf0\x9f\x98\x80\n?");
    free(kept);
    for (int round = 0; round < 100000; round++) {
        char word[12];
        draw_word(&random, word, sizeof word);
        char *printable = vb_printable(word);
        json_t *string = json_string(printable);
        assert_non_null(string);
        json_decref(string);
        free(printable);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_result_with_its_exit_status_passes),
        cmocka_unit_test(an_empty_suite_does_not_pass),
        cmocka_unit_test(messages_stay_text_in_reports),
        cmocka_unit_test(coverage_names_stay_text),
        cmocka_unit_test(a_shell_reads_back_any_word),
        cmocka_unit_test(json_takes_any_printable_text),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
