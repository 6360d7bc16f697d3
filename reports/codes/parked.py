"""Why new code strands a run that waits in a store. The advice is for the code's author."""

from resume_conformance.reports.codes.code import Code

PARKED_CODES = {
    "node-gone": Code(
        "LV",
        "lost",
        "A thread waits at a node that is gone",
        "Keep the old node, with its name and edges, until these threads have finished. If they "
        "belong to another graph in the same store, select this graph's threads with --thread.",
    ),
    "task-changed": Code(
        "LV",
        "lost",
        "A waiting node no longer finds what it saved",
        "Keep the node's name, its `defer` and the joins that lead to it until these threads have "
        "finished.",
    ),
    "join-starved": Code(
        "LV",
        "lost",
        "A new join waits for a node that the thread is past",
        "Keep the old edges until these threads have finished. Give the new branch nodes of its "
        "own, to which only new threads are routed.",
    ),
    "value-unreadable": Code(
        "LV",
        "lost",
        "A saved value no longer loads",
        "Keep the serializer, its key and the pickled classes that saved these threads.",
    ),
    "value-changed": Code(
        "LV",
        "changed-data",
        "A saved value comes back as something else",
        "Keep the class importable under its old name, with its old fields or members, and give "
        "new fields a default. If the serializer has a list of allowed classes, add it there.",
    ),
    "state-invalid": Code(
        "LV",
        "lost",
        "A saved state fails the new schema",
        "Give a new field a default, or read it with get(). Accept the old form of a changed one.",
    ),
    "tool-gone": Code(
        "LV",
        "lost",
        "A pending tool is gone",
        "Keep a tool of the old name until these threads have finished.",
    ),
    "tool-changed": Code(
        "LV",
        "lost",
        "A pending call no longer fits its tool",
        "Keep taking the old arguments, and give new ones a default.",
    ),
    "approval-changed": Code(
        "LV",
        "unapproved",
        "A pending question no longer fits the rules of approval",
        "Keep the same tools and allowed decisions until these threads have been answered.",
    ),
    "store-unreadable": Code(
        "LV",
        "lost",
        "The saver cannot read the store",
        "Migrate the store with the new saver's setup(), and check again. If that does not help, "
        "keep the old version of the saver until these threads have finished.",
    ),
}
