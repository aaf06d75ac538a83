_target_: grounding.mapping.splits.UnseenWorlds
