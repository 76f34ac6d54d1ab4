Attribute VB_Name = "EbfSession"
' Passes Excel's events and the ribbon's buttons to Python. A session without EBF never starts it.
Option Explicit
Option Private Module

Private listener As EbfEvents
Private isDescribed As Boolean
Private isInUse As Boolean
Private hasNewFit As Boolean
Private isBusy As Boolean

' A VBA reset drops the listener, so every call into the add-in comes through here.
Public Sub Listen()
    If Not listener Is Nothing Then Exit Sub
    Set listener = New EbfEvents
    Set listener.App = Application
End Sub

Public Sub NoteCall(ByVal functionName As String)
    Listen
    isInUse = True
    If functionName = "EBFFIT" Then hasNewFit = True
End Sub

' MacroOptions fails until a workbook is open, so this is tried again as each is activated.
Public Sub DescribeOnce()
    If isDescribed Or Application.ActiveWorkbook Is Nothing Then Exit Sub
    isDescribed = True
    On Error Resume Next
    EbfFunctions.DescribeEbfFunctions
    If Err.Number <> 0 Then DescribeUnhidden
    ThisWorkbook.Saved = True
End Sub

' Some versions of Excel refuse MacroOptions for an add-in, as for any hidden workbook.
Private Sub DescribeUnhidden()
    Dim usersWindow As Window
    Set usersWindow = Application.ActiveWindow
    On Error Resume Next
    Application.ScreenUpdating = False
    ThisWorkbook.IsAddin = False
    EbfFunctions.DescribeEbfFunctions
    ThisWorkbook.IsAddin = True
    usersWindow.Activate
    Application.ScreenUpdating = True
End Sub

Public Sub Opened(ByVal book As Workbook)
    Relink book
    If isInUse Then Notify "opened", Array(book.Name)
End Sub

' A workbook stores the add-in's path, which holds the name of the user who saved it.
Public Sub Relink(ByVal book As Workbook)
    Dim links As Variant, link As Variant
    On Error GoTo failed
    links = book.LinkSources(xlExcelLinks)
    If Not IsArray(links) Then Exit Sub
    For Each link In links
        If IsOtherCopy(link) Then book.ChangeLink link, ThisWorkbook.FullName, xlLinkTypeExcelLinks
    Next link
    Exit Sub
failed:
    Application.StatusBar = "EBF cannot relink " & book.Name & ". Unprotect its sheets, save and reopen it."
End Sub

Private Function IsOtherCopy(ByVal link As String) As Boolean
    IsOtherCopy = LCase$(link) Like "*[\/]" & LCase$(ThisWorkbook.Name) And LCase$(link) <> LCase$(ThisWorkbook.FullName)
End Function

Public Sub Calculated()
    If isBusy Or Not hasNewFit Then Exit Sub
    If EbfReads.InWizard() Then Exit Sub
    hasNewFit = False
    Notify "calculated", Array()
End Sub

Public Sub Saving(ByVal book As Workbook)
    If isInUse Or AnyBookHoldsModels() Then Notify "saving", Array(book.Name)
End Sub

Private Function AnyBookHoldsModels() As Boolean
    Dim book As Workbook
    For Each book In Application.Workbooks
        If EbfRanges.HasSheet(book, EbfFunctions.EBF_MODEL_SHEET) Then AnyBookHoldsModels = True
    Next book
End Function

' No dialog: with AutoSave a broken install would raise one every few seconds.
Private Sub Notify(ByVal eventName As String, args As Variant)
    Dim failure As String
    failure = RunUnbroken(eventName, args)
    If failure <> "" Then Application.StatusBar = "EBF could not store models. " & failure
End Sub

Public Sub Press(ByVal buttonId As String)
    Dim failure As String
    If isBusy Then Exit Sub
    NoteCall ""
    ' The check starts Python afresh, even if it failed a moment ago.
    If buttonId = "check_setup" Then EbfServer.StopPython
    failure = RunUnbroken("pressed", Array(buttonId))
    If failure = "" Then Exit Sub
    Application.StatusBar = False
    MsgBox failure, vbExclamation, "EBF"
End Sub

' Esc must not leave a record half written. Gives the cause of a failure, or empty text.
Private Function RunUnbroken(ByVal functionName As String, args As Variant) As String
    Dim wasBusy As Boolean, cancelKey As Long
    wasBusy = isBusy
    cancelKey = Application.EnableCancelKey
    isBusy = True
    On Error Resume Next
    Application.EnableCancelKey = xlDisabled
    EbfCalls.Converse functionName, args
    If Err.Number <> 0 Then RunUnbroken = Err.Description
    Application.EnableCancelKey = cancelKey
    isBusy = wasBusy
End Function
