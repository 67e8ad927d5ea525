/* Runs the scenarios that are named, each in a new context. */
#include "tests/verbs/rig.h"

static const struct scenario *find_scenario(const char *name)
{
    const struct scenario *lists[] = {TRAFFIC_SCENARIOS, PROCESS_SCENARIOS, ARGUMENT_SCENARIOS,
                                      FEATURE_SCENARIOS, RING_SCENARIOS};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
            if (strcmp(scenario->name, name) == 0)
                return scenario;
    give_up(__FILE__, __LINE__, name);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        find_scenario(argv[i])->run(open_pd());
    }
    return 0;
}
