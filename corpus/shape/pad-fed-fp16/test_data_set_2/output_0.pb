

ByJd€B€B€B€B€B€B€B€B€B€B€B€B€B`7@/»€B€B€B€B€B€B€BP´°¾8<€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B€B