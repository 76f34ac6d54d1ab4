Attribute VB_Name = "EbfReads"
' Answers Python's questions about workbooks. Nothing here changes one, so a function may ask.
Option Explicit
Option Private Module

Public Function Perform(request As Variant) As Variant
    Select Case request(0)
        Case "book_names": Perform = NamesOf(Application.Workbooks)
        Case "selection": Perform = Selected()
        Case "in_wizard": Perform = InWizard()
        Case "recalculates_on_save": Perform = (Application.Calculation = xlCalculationManual And Application.CalculateBeforeSave)
        Case "sheet_names": Perform = NamesOf(BookOf(request).Sheets)
        Case "worksheet_names": Perform = NamesOf(BookOf(request).Worksheets)
        Case "defined_names": Perform = DefinedNames(BookOf(request))
        Case "folder": Perform = BookOf(request).Path
        Case "is_protected": Perform = BookOf(request).ProtectStructure
        Case "has_old_grid": Perform = BookOf(request).Excel8CompatibilityMode
        Case "autosaves": Perform = Autosaves(BookOf(request))
        Case "used_area": Perform = UsedArea(BookOf(request), request(2))
        Case "is_locked": Perform = SheetOf(request).ProtectContents
        Case "hides_formulas": Perform = HidesFormulas(SheetOf(request))
        Case "chart_count": Perform = SheetOf(request).ChartObjects.Count
        Case "values": Perform = ValuesAt(SheetOf(request), request(3))
        Case "spans": Perform = Spans(SheetOf(request), request(3))
        Case "mentions": Perform = Mentions(SheetOf(request), request(3), request(4), request(5))
        Case "evaluate": Perform = Evaluated(SheetOf(request), request(3), request(4))
        Case "placed": Perform = Placed(RangeOf(request))
        Case "shown": Perform = RangeOf(request).Text
        Case "site": Perform = SiteOf(AnchorOf(RangeOf(request)))
        Case "region": Perform = RangeOf(request).CurrentRegion.Address(False, False)
        Case "is_free": Perform = IsFree(RangeOf(request))
        Case Else: Err.Raise 5
    End Select
End Function

Private Function NamesOf(ByVal members As Object) As Variant
    Dim found As New Collection, member As Object
    For Each member In members
        found.Add member.Name
    Next member
    NamesOf = AsArray(found)
End Function

Private Function DefinedNames(ByVal book As Workbook) As Variant
    Dim found As New Collection, definedName As Object
    For Each definedName In book.Names
        found.Add Array(definedName.Name, definedName.RefersTo)
    Next definedName
    DefinedNames = AsArray(found)
End Function

Private Function Selected() As Variant
    Dim chosen As Range
    If Application.ActiveWorkbook Is Nothing Then Exit Function
    Selected = Array(Application.ActiveWorkbook.Name, "", "")
    If TypeName(Application.Selection) <> "Range" Then Exit Function
    Set chosen = Application.Selection
    Selected = Array(chosen.Worksheet.Parent.Name, chosen.Worksheet.Name, chosen.Address(False, False))
End Function

' The wizard disables the old toolbars.
Public Function InWizard() As Boolean
    On Error Resume Next
    InWizard = Not Application.CommandBars("Standard").Controls(1).Enabled
End Function

' Older Excel has no AutoSave.
Private Function Autosaves(ByVal book As Object) As Boolean
    On Error Resume Next
    Autosaves = book.AutoSaveOn
End Function

Private Function UsedArea(ByVal book As Workbook, ByVal sheetName As String) As Variant
    If HasSheet(book, sheetName) Then UsedArea = book.Worksheets(sheetName).UsedRange.Address(False, False)
End Function

Private Function HidesFormulas(ByVal sheet As Worksheet) As Boolean
    If sheet.ProtectContents Then HidesFormulas = HoldsForAny(sheet.UsedRange.FormulaHidden)
End Function

Private Function IsFree(ByVal block As Range) As Boolean
    IsFree = Not HoldsForAny(block.MergeCells) And Application.WorksheetFunction.CountA(block) = 0
End Function

Private Function ValuesAt(ByVal sheet As Worksheet, addresses As Variant) As Variant
    Dim found As New Collection, place As Variant
    For Each place In addresses
        found.Add sheet.Range(CStr(place)).Value2
    Next place
    ValuesAt = AsArray(found)
End Function

' For each cell, the range that its formula fills, and that formula as the user sees it.
Private Function Spans(ByVal sheet As Worksheet, addresses As Variant) As Variant
    Dim found As New Collection, place As Variant, cell As Object, formulaText As String, isDynamic As Boolean
    isDynamic = HasDynamicArrays()
    For Each place In addresses
        Set cell = sheet.Range(CStr(place))
        If isDynamic Then formulaText = cell.Formula2 Else formulaText = cell.Formula
        found.Add Array(SpanOf(cell).Address(False, False), formulaText)
    Next place
    Spans = AsArray(found)
End Function

' Row, column, formula and value of each cell whose formula holds the word, or that is Like the pattern.
' Find would be shorter, but it skips hidden rows and alters the user's Find dialog.
Private Function Mentions(ByVal sheet As Worksheet, ByVal word As String, ByVal pattern As String, ByVal withFormulas As Boolean) As Variant
    Dim found As New Collection, strip As Range, contents As Variant, formulas As Variant
    Dim readsFormulas As Boolean, formulaText As String, r As Long
    For Each strip In sheet.UsedRange.Columns
        readsFormulas = withFormulas And MayHoldFormulas(strip)
        If readsFormulas Or Application.WorksheetFunction.CountIf(strip, "*#*") > 0 Then
            contents = AsGrid(strip.Value2)
            If readsFormulas Then formulas = AsGrid(strip.Formula)
            For r = 1 To UBound(contents, 1)
                If readsFormulas Then formulaText = formulas(r, 1) Else formulaText = ""
                If InStr(1, formulaText, word, vbTextCompare) > 0 Or formulaText Like pattern Or IsLike(contents(r, 1), pattern) Then
                    found.Add Array(strip.Row + r - 2, strip.Column - 1, formulaText, contents(r, 1))
                End If
            Next r
        End If
    Next strip
    Mentions = AsArray(found)
End Function

Private Function IsLike(content As Variant, ByVal pattern As String) As Boolean
    If VarType(content) = vbString Then IsLike = content Like pattern
End Function

Private Function Evaluated(ByVal sheet As Worksheet, ByVal expression As String, ByVal site As String) As Variant
    Dim outerSite As String
    outerSite = EbfCalls.ReplaySite
    EbfCalls.ReplaySite = site
    Evaluated = CVErr(xlErrValue)
    On Error Resume Next
    Evaluated = Plain(sheet.Evaluate(expression))
    EbfCalls.ReplaySite = outerSite
End Function

Private Function AsArray(ByVal found As Collection) As Variant
    Dim items() As Variant, entry As Variant, i As Long
    AsArray = Array()
    If found.Count = 0 Then Exit Function
    ReDim items(0 To found.Count - 1)
    For Each entry In found
        items(i) = entry
        i = i + 1
    Next entry
    AsArray = items
End Function
