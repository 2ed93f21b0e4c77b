B
confidenceJuõm>‘R9>OT>UÁ‚>ªK>ÎMã=