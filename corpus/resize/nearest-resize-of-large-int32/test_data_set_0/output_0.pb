ByJ@‹”ò{Ñ
<fÑ
<fÑ
<fVòòh©k¥u©k¥u©k¥uVòòh©k¥u©k¥u©k¥uVòòh©k¥u©k¥u©k¥u