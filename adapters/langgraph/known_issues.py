"""What a user can do about each known kind of finding. The first entry that matches is shown."""

from resume_conformance import Known

_DURABILITY = "https://docs.langchain.com/oss/python/langgraph/durable-execution#durability-modes"
_ANY = ("PC", "EO", "FD", "CV", "CO", "RD", "LV")

_EVERY_PROFILE = (
    Known(
        ["CO"],
        "LangGraph takes no lock on a thread. Let one call at a time run each thread_id, "
        "with a lock or a queue of your own.",
        codes=["consumed-twice", "answer-replaced"],
    ),
    Known(
        ["CO"],
        "Ask one question in each node, and answer with Command(resume={interrupt_id: answer}).",
        codes=["answer-strayed"],
    ),
    Known(
        ["FD"],
        "Fork in two calls: invoke(None, parked_config), then answer the new interrupt.",
        codes=["fork-answer-ignored"],
    ),
    Known(
        ["CV", "LV"],
        "A Command sent to an unknown thread starts it. Before you answer, check that "
        "get_state(config).interrupts holds the question.",
        scenarios=["*/reply-to-missing-run"],
    ),
    Known(
        ["CV"],
        "LangGraph saves a node's output unchecked. Validate the update inside the node.",
        scenarios=["*/invalid-state"],
    ),
    Known(
        ["CV"],
        "The default serializer loads a tuple as a list. Declare a list, or convert it back.",
        scenarios=["values/tuple*"],
        codes=["value-changed"],
    ),
)

_SAVER_CONTRACT = (
    "put and put_writes must commit or flush before they return, and get_tuple must give "
    "the newest checkpoint with its pending writes."
)

_OWN = {
    "async": [
        Known(
            ["EO"],
            'Pass durability="sync", so that a step is saved before the next one starts.',
            scenarios=["*/lagging-store", "*/store-write-fails"],
            announced=_DURABILITY,
        )
    ],
    "exit": [
        Known(
            ["PC", "EO", "CO", "LV"],
            'Nothing is saved until the graph exits. Pass durability="sync" to survive a crash.',
            codes=["refused", "answer-lost", "still-waiting", "step-repeated", "effect-doubled"],
            announced=_DURABILITY,
        )
    ],
    "memory": [Known(_ANY, "InMemorySaver ends with its process. Use a saver on a database.")],
    "functional": [
        Known(
            ["EO"],
            'durability="sync" does not wait for a task\'s result to be saved. Derive keys from '
            "the thread_id, or use a StateGraph, where it does wait.",
            scenarios=["*/lagging-store", "*/store-write-fails"],
        )
    ],
    "remit": [
        Known(
            ["LV"],
            "REMIT's gate lets one process, ever, load a parked checkpoint. To go on, delete "
            "the thread's rows from the table remit_claims while no process runs it.",
            codes=["refused"],
        )
    ],
    "postgres": [
        Known(
            ["CV", "LV"],
            "PostgresSaver reads a checkpoint without channel_values as an empty state. "
            "Check the result for every step's work.",
            scenarios=["*/stateless-checkpoint"],
        )
    ],
    "custom": [
        Known(
            ["LV"],
            "EmptyInputError means that the new process found no checkpoint, so the saver lost "
            "writes that it had acknowledged: put must commit or flush before it returns.",
            codes=["refused"],
        ),
        Known(
            ["PC", "EO", "CO", "LV"],
            f"The new process got an older state than was saved, or none. {_SAVER_CONTRACT}",
            codes=["step-repeated", "state-lost", "*-doubled", "answer-lost", "still-waiting"],
        ),
    ],
}


def known_for(profile: str) -> tuple[Known, ...]:
    return (*_EVERY_PROFILE, *_OWN.get(profile, ()))
