"""Other people's figures on DWIE's test documents."""

TABLE_1 = {
    "citizen_of": 0.7470,
    "in0": 0.7819,
    "in0-x": 0.6886,
    "gpe0": 0.8268,
    "member_of": 0.6165,
    "agent_of": 0.7160,
    "citizen_of-x": 0.7034,
    "based_in0": 0.7399,
    "based_in0-x": 0.7495,
    "head_of": 0.5672,
    "minister_of": 0.6769,
    "minister_of-x": 0.8818,
    "based_in2": 0.3429,
    "head_of_state": 0.5789,
    "head_of_state-x": 0.6494,
    "agency_of": 0.6207,
    "agency_of-x": 0.6667,
    "in2": 0.5200,
    "event_in0": 0.3571,
    "award_received": 0.5455,
    "appears_in": 0.4872,
    "vs": 0.3057,
    "won_vs": 0.0976,
    "spokesperson_of": 0.0909,
    "created_by": 0.2222,
    "event_in2": 0.1500,
}
"""MMD-NSL's F1 for each relation, from Table 1 of its paper."""

CAVEAT = (
    "The paper's Table 1 is not the same measurement. It very probably re-scores a text model's output, "
    "and neither that model nor the articles' text is public. Completion starts from 70% of the true "
    "facts, and refinement from another text model, ATLOP."
)
