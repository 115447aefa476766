"""Other people's figures on DWIE's test documents."""

_SYSTEMS = ("LTN", "NMLN", "RNNLogic", "LogiRE", "MMD-NSL")
_ROWS = {
    "citizen_of": (0.6614, 0.7277, 0.6751, 0.6736, 0.7470),
    "in0": (0.7467, 0.7645, 0.7466, 0.7569, 0.7819),
    "in0-x": (0.6667, 0.6783, 0.6979, 0.7090, 0.6886),
    "gpe0": (0.7742, 0.8108, 0.7586, 0.7806, 0.8268),
    "member_of": (0.1754, 0.5759, 0.5964, 0.6226, 0.6165),
    "agent_of": (0.5240, 0.7090, 0.6186, 0.6257, 0.7160),
    "citizen_of-x": (0.6448, 0.6998, 0.6667, 0.6641, 0.7034),
    "based_in0": (0.6162, 0.7281, 0.6667, 0.6711, 0.7399),
    "based_in0-x": (0.6195, 0.7458, 0.6456, 0.6441, 0.7495),
    "head_of": (0.1340, 0.3886, 0.5422, 0.6029, 0.5672),
    "minister_of": (0.2314, 0.6071, 0.6250, 0.6720, 0.6769),
    "minister_of-x": (0.2311, 0.5070, 0.7907, 0.8889, 0.8818),
    "based_in2": (0.0544, 0.2432, 0.2373, 0.2222, 0.3429),
    "head_of_state": (0.3423, 0.5500, 0.5789, 0.5753, 0.5789),
    "head_of_state-x": (0.2250, 0.6098, 0.5859, 0.5979, 0.6494),
    "agency_of": (0.2827, 0.4793, 0.5051, 0.5679, 0.6207),
    "agency_of-x": (0.2129, 0.5487, 0.6087, 0.6067, 0.6667),
    "in2": (0.0717, 0.4286, 0.5556, 0.5625, 0.5200),
    "event_in0": (0.3429, 0.4138, 0.3636, 0.3636, 0.3571),
    "award_received": (0.5533, 0.5154, 0.5263, 0.4706, 0.5455),
    "appears_in": (0.4242, 0.4819, 0.5181, 0.5000, 0.4872),
    "vs": (0.2524, 0.2927, 0.1523, 0.1659, 0.3057),
    "won_vs": (0.0436, 0.0902, 0.0456, 0.0535, 0.0976),
    "spokesperson_of": (0.0016, 0.0392, 0.0000, 0.0000, 0.0909),
    "created_by": (0.0061, 0.2222, 0.3000, 0.3167, 0.2222),
    "event_in2": (0.0000, 0.0000, 0.1250, 0.1857, 0.1500),
}

COLUMNS = {
    system: {relation: row[place] for relation, row in _ROWS.items()} for place, system in enumerate(_SYSTEMS)
}
"""Each system's F1 for each relation, from Table 1 of the MMD-NSL paper."""

TABLE_1 = COLUMNS["MMD-NSL"]

CAVEAT = (
    "The paper's Table 1 is not the same measurement. It very probably re-scores a text model's output, "
    "and that model is not public. Completion starts from 70% of the true facts, and refinement from "
    "another text model, ATLOP."
)
