Attribute VB_Name = "EbfChanges"
' Makes the changes that Python asks for, without events, alerts or flicker.
Option Explicit
Option Private Module

Private Const MACROS_OFF As Long = 3 ' msoAutomationSecurityForceDisable

Public Function Perform(request As Variant) As Variant
    Dim hadEvents As Boolean, hadAlerts As Boolean, wasUpdating As Boolean
    Dim errorNumber As Long, errorText As String
    hadEvents = Application.EnableEvents
    hadAlerts = Application.DisplayAlerts
    wasUpdating = Application.ScreenUpdating
    SetQuiet False, False, False
    On Error GoTo failed
    Perform = Applied(request)
    SetQuiet hadEvents, hadAlerts, wasUpdating
    Exit Function
failed:
    errorNumber = Err.Number
    errorText = Err.Description
    SetQuiet hadEvents, hadAlerts, wasUpdating
    Err.Raise errorNumber, "EBF", errorText
End Function

Private Sub SetQuiet(ByVal events As Boolean, ByVal alerts As Boolean, ByVal updating As Boolean)
    Application.EnableEvents = events
    Application.DisplayAlerts = alerts
    Application.ScreenUpdating = updating
End Sub

Private Function Applied(request As Variant) As Variant
    Select Case request(0)
        Case "calculate": Application.Calculate
        Case "new_book": Applied = NewBook(request(1)).Name
        Case "open_book": Applied = OpenBook(request(1)).Name
        Case "close_book": BookOf(request).Close SaveChanges:=False
        Case "save_copy": BookOf(request).SaveCopyAs CStr(request(2))
        Case "save": BookOf(request).Save
        Case "import_sheets": Applied = ImportSheets(BookOf(request), request(2))
        Case "define_name": BookOf(request).Names(CStr(request(2))).RefersTo = request(3)
        Case "add_hidden_sheet": AddHiddenSheet BookOf(request), request(2)
        Case "delete_sheet": DeleteSheet SheetOf(request)
        Case "write": WriteValues RangeOf(request), request(4)
        Case "enter": EnterFormula RangeOf(request), request(4)
        Case "delete_rows": RangeOf(request).EntireRow.Delete
        Case "widen": RangeOf(request).ColumnWidth = request(4)
        Case "recalculate": Recalculate SpanOf(RangeOf(request))
        Case "go_to": Application.Goto RangeOf(request)
        Case Else: Err.Raise 5
    End Select
End Function

Private Function NewBook(ByVal templatePath As String) As Workbook
    If templatePath = "" Then
        Set NewBook = Application.Workbooks.Add(xlWBATWorksheet)
    Else
        Set NewBook = Application.Workbooks.Add(templatePath)
    End If
End Function

' A file opened by code would run its macros, even those that the user has blocked.
' A template, or a file that recommends read-only, would open in a form that Save cannot write back.
Private Function OpenBook(ByVal filePath As String) As Workbook
    Dim security As Long, errorNumber As Long, errorText As String
    security = Application.AutomationSecurity
    Application.AutomationSecurity = MACROS_OFF
    On Error Resume Next
    Set OpenBook = Application.Workbooks.Open(Filename:=filePath, UpdateLinks:=0, IgnoreReadOnlyRecommended:=True, Editable:=True, AddToMru:=False)
    errorNumber = Err.Number
    errorText = Err.Description
    On Error GoTo 0
    Application.AutomationSecurity = security
    If errorNumber <> 0 Then Err.Raise errorNumber, "EBF", errorText
End Function

' Copies each sheet of a file to the end of the workbook, and gives the name of the last.
Private Function ImportSheets(ByVal book As Workbook, ByVal filePath As String) As String
    Dim source As Workbook, sheet As Worksheet, added As Object, errorNumber As Long, errorText As String
    Set source = OpenBook(filePath)
    On Error Resume Next
    For Each sheet In source.Worksheets
        If Err.Number = 0 Then sheet.Copy After:=book.Sheets(book.Sheets.Count)
    Next sheet
    Set added = book.ActiveSheet
    errorNumber = Err.Number
    errorText = Err.Description
    On Error GoTo 0
    source.Close SaveChanges:=False
    If errorNumber <> 0 Then Err.Raise errorNumber, "EBF", errorText
    added.Activate
    ImportSheets = added.Name
End Function

' Adding a sheet activates it, so the user's sheet and window are brought back.
' Workbook.Activate would bring the workbook's first window, which may be another.
Private Sub AddHiddenSheet(ByVal book As Workbook, ByVal sheetName As String)
    Dim usersWindow As Window, usersSheet As Object, sheet As Worksheet
    Set usersWindow = Application.ActiveWindow
    Set usersSheet = book.ActiveSheet
    Set sheet = book.Worksheets.Add(After:=book.Sheets(book.Sheets.Count), Count:=1)
    sheet.Name = sheetName
    sheet.Visible = xlSheetHidden
    ' A workbook without a window cannot be activated, and then has no selection to keep.
    On Error Resume Next
    usersSheet.Activate
    usersWindow.Activate
End Sub

' Excel refuses to delete a sheet that is very hidden.
Private Sub DeleteSheet(ByVal sheet As Worksheet)
    If sheet.Visible = xlSheetVeryHidden Then sheet.Visible = xlSheetHidden
    sheet.Delete
End Sub

' Clearing comes first, since Excel cannot write over part of an array formula.
Private Sub WriteValues(ByVal block As Range, packet As Variant)
    If MayHoldFormulas(block) Then block.ClearContents
    block.Value2 = EbfCalls.Unpacked(packet)
End Sub

' The block is as large as the result, for an Excel that cannot spill.
Private Sub EnterFormula(ByVal block As Object, ByVal formulaText As String)
    If HasDynamicArrays() Then
        block.Cells(1, 1).Formula2 = formulaText
    ElseIf block.CountLarge = 1 Then
        block.Formula = formulaText
    Else
        block.FormulaArray = formulaText
    End If
    If Application.Calculation = xlCalculationManual Then SpanOf(block.Cells(1, 1)).Calculate
End Sub

' Dirty reaches the cell's dependents, but only on the active sheet. Calculate works in manual mode too.
Private Sub Recalculate(ByVal block As Range)
    If block.Worksheet Is Application.ActiveSheet Then block.Dirty
    block.Calculate
End Sub
