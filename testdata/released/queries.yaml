queries:
  - name: fx
    cube: Risk
    measures: [Amount, Count]
    by: [Currency]
    where: [Desk=fx, Region!=APAC]
    sort: Amount
  - name: all desks
    cube: Risk
    measures: [PnL]
    by: [Desk]
    context: {queriesTimeLimit: 30}
