
ByJý¾~?KXdcbaN@2$%'(3=H